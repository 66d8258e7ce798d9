"""Sections that load a server with one sentence a call, beside other servers."""
