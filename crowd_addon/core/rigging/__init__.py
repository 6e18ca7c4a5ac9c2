"""Making sense of any rig and its clips: anatomy, retargeting and loops. Only numpy."""
