"""What the severity paper gives as the usual care for each grade. It is context, not advice for a patient."""

USUAL_MANAGEMENT = {
    "mild": "Night splint and physiotherapy",
    "moderate": "Corticosteroid injection and nerve conduction studies",
    "severe": "Referral for surgical release",
}
