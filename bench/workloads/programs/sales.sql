-- SPDX-License-Identifier: MIT
-- Fills, indexes, joins and thins out a table in memory.
CREATE TABLE sale(id INTEGER PRIMARY KEY, customer TEXT, amount INT, note TEXT);
WITH RECURSIVE counter(n) AS
	(SELECT 1 UNION ALL SELECT n + 1 FROM counter WHERE n < @sales)
INSERT INTO sale
	SELECT n, 'customer-' || (n * 7919 % 5003), n * 31 % 1000,
		printf('%.*c-%x', 5 + n % 80, 'x', n * 2654435761)
	FROM counter;
CREATE INDEX by_customer ON sale(customer);
SELECT customer, sum(amount), length(group_concat(upper(note)))
	FROM sale GROUP BY customer ORDER BY 2 DESC, 1 LIMIT 5;
UPDATE sale SET note = replace(note, 'xx', 'yzy') WHERE id % 3 = 0;
DELETE FROM sale WHERE id % 5 = 0;
SELECT count(DISTINCT substr(a.note, -6) || b.customer)
	FROM sale a JOIN sale b ON b.id = a.amount;
