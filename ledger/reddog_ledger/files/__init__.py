"""Files in and out: sheets, reports, evidence, archives and journals."""
