"""The rules for changing records: contributors propose, curators approve, and every action can be undone.

Admin, the API, imports, findings and undo all write through here.
"""
