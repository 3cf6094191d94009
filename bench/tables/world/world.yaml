# A leaderboard that a zone's entities change and query, with no players.
name: ladder
avatar: climber
settings: {rows: 1000000, changes: 5000, queries: 100}
