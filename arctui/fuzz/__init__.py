"""Generate programs, take their census, group the failures by cause, and reduce one of each group."""
