"""What a tree says in plain grammar, the same for English, UD and TIGER labels: headwords and relations."""
