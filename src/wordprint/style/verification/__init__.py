"""Authorship verification: did the writer of the known texts also write the questioned one?"""
