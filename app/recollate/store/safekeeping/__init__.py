"""What lies beside the database against its loss, and telling when it is damaged."""
