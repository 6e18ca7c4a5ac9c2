"""Each module measures one thing, beside whatever it is compared with."""
