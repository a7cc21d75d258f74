"""An HTTP server for `Gist` and for a trained model, with a page to try them on. It needs the extra `serve`."""

from gistnlp.serving._app import create_app
from gistnlp.serving._guards import Limits
from gistnlp.serving._server import API_KEY_VARIABLE, listen, serve

__all__ = ["API_KEY_VARIABLE", "Limits", "create_app", "listen", "serve"]
