"""The one write path: a plan is checked, journalled, written and recorded."""
