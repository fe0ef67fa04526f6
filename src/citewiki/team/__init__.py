"""What a team adds: access control, approval, the audit trail and erasure."""
