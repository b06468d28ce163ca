"""What running a network takes: devices, layers, model files, threads, processes and memory."""
