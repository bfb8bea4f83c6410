"""What the product needs from the operating system, and its limits and time-outs. The shim imports these."""
