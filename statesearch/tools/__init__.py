"""Questions that take many searches to answer."""
