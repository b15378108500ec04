% SPDX-License-Identifier: MIT
% Grounds the colouring of a graph of n nodes, and what each node reaches.
node(1..n).
edge(X, (X * K + 7) \ n + 1) :- node(X), K = 2..4.
{ colour(X, 1..4) } = 1 :- node(X).
:- edge(X, Y), colour(X, C), colour(Y, C).
near(X, Z) :- edge(X, Y), edge(Y, Z), colour(Y, 1).
