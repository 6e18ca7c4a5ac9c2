"""Reading a scene as plain data. Only what a panel shows of the findings is written."""
