"""`Model`, and the ways to come by one: training and loading."""
