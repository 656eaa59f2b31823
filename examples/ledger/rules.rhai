// Classifies the example year. `classify` is called once for each transaction.

const PAYEES = #{
    "coworking": "Rent",
    "inkwell": "Software",
    "metro rail": "Travel",
    "hotel": "Travel",
    "kontofuehrung": "Bank fees",
    "interest": "Income:Interest",
    "owner draw": "Personal",
};

fn classify(tx) {
    let text = tx.description.to_lower();
    if tx.value > 0.0 && (text.contains("invoice") || text.contains("rechnung")) {
        return "Income:Design";
    }
    if text.contains("pixel depot") {
        return #{
            category: "Equipment",
            review: tx.value < -1000.0,
            reason: "Purchases above 1,000 may have to be depreciated",
        };
    }
    for payee in PAYEES.keys() {
        if text.contains(payee) {
            return PAYEES[payee];
        }
    }
}
