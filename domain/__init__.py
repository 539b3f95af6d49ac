"""Pure rules over frozen values. No I/O, no clock."""
