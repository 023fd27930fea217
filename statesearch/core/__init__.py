"""The vocabulary that everything else shares: problems, records, results, pictures and errors."""
