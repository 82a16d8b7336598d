"""The page and the JSON API.

A request passes `guard`, becomes a job in `traffic`, and its route takes a model from `shelf`.
"""
