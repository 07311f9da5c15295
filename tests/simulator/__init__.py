"""Random nights at the casino, checked step by step against a separate, naive model."""
