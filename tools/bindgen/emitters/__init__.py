"""Every module here is an emitter, found by its presence.

It defines `emit(api: Api) -> dict[str, str]`, which gives each file's text by its path from the repository's root.
"""
