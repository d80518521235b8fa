"""What a job runs on: threads, memory, files and progress reports."""
