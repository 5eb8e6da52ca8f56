"""Renders styled text in each dialect. All escaping and splitting is here.

Every span is escaped, whether statplay or a user wrote it.
"""
