"""What the readers of PDF, office files and web pages share: they all write Markdown, with its blocks and places."""
