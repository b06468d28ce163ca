"""Training pages that Staffroom makes itself: engraved music, and pages without any."""
