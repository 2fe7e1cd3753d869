"""Each form of each claim, just inside and just outside a bound that is worked out here."""
