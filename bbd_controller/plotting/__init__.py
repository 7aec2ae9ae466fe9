"""Drawing helpers that figures of all packages share."""
