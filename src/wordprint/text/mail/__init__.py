"""The body of a mail or a ticket: its HTML, the earlier messages that it quotes, and its signature."""
