"""What requests hold and answers give."""
