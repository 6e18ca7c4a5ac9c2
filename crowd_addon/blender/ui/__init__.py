"""The Crowd tab. It only draws."""
