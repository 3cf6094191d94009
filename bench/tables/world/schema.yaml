name: ladder

tables:
  rung:
    key: id
    fields: {id: u64, name: {type: string, max: 32}, score: u32}
    indexes: {by_score: -score}

entities:
  climber:
    fields: {position: position}
  meter:
    fields:
      position: position
      asked: u32
      filled: u32
      is_measuring: bool
      last_tick: u64
      refused: u32
      # How many answers took each number of ticks.
      change: {type: array, of: u32, length: 64}
      rank: {type: array, of: u32, length: 64}
      page: {type: array, of: u32, length: 64}

events:
  go:
