"""Runs fights: who faces whom, blows, charges, deaths and routs. Start at controller.py."""
