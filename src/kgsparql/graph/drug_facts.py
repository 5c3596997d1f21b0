"""What a graph says of drugs as products: approval, routes, ATC codes and withdrawals."""

from kgsparql.concepts.vocabulary import KGS

STATUS, YEAR, ROUTE = KGS + "approvalStatus", KGS + "approvalYear", KGS + "route"
ATC, WITHDRAWAL = KGS + "atcCode", KGS + "withdrawal"
PROPERTIES = (STATUS, YEAR, ROUTE, ATC, WITHDRAWAL)
