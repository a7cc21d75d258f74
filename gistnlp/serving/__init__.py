"""An HTTP server for `Gist` and for a trained model, with a page to try them on. It needs the extra `serve`."""

from gistnlp.serving.app import create_app
from gistnlp.serving.limits import Limits
from gistnlp.serving.listener import API_KEY_VARIABLE, listen, serve

__all__ = ["API_KEY_VARIABLE", "Limits", "create_app", "listen", "serve"]
