"""What is drawn over the viewport. Nothing here changes the scene."""
