"""What reviewers ask for beyond the papers, and each study's report."""
