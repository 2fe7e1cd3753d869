"""What people drive and look at: the command line, the studies and the report."""
