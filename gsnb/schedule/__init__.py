"""The compiler's product: plain, versioned data that tells a host how to run a program.

Nothing here knows the IR or a GPU library. `steps.Schedule` is the whole, and `storing` turns it into JSON and back.
"""
