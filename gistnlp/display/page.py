"""The frame of a self-contained web page, which runs no script and fetches nothing."""

END = "</body>\n</html>"


def start(title: str, style: str) -> str:
    """Everything up to the body's content."""
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>{style}</style>
</head>
<body>"""
