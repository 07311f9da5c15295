"""Bad nights: killed writers, crowds, full disks, damaged files and altered records."""
