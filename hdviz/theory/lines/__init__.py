"""Each rule's error at one p, by a few general mechanisms, and where each can be trusted."""
