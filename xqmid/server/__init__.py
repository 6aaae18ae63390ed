"""A workspace over HTTP. `app.make_app` gives the ASGI application, and `serving.Server` runs it."""
