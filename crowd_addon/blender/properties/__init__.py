"""What is saved in a .blend file. Names and enum numbers here are permanent."""
