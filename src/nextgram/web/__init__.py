"""The page and the JSON API. A request passes `guard`, and a route takes its model from `shelf`."""
