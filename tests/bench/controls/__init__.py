"""Learning and measuring the judgement of control names."""
