"""The dealer's console: one grammar and one `Shift`, behind a full screen or plain lines."""
