"""The sequential Information Bottleneck (Slonim, Friedman and Tishby, SIGIR 2002)."""
