name: realm

enums:
  item_kind: [coin, potion, gem, ward]
  monster_kind: [slime, wolf, ogre]
  channel: [nearby, party, news]
  camp_stage: [empty, open, closed, defeated]     # As throng/quest.h numbers them.
  quest_state: [hunting, complete, suspended]     # Likewise.

structs:
  item:
    kind: item_kind
    count: u16
  rank:
    hero: entity
    name: {type: string, max: 64}
    score: u32
  mate:
    name: {type: string, max: 64}
    at: {type: position, precision: 1}
    health: u8
    in_dungeon: bool
  riddle:
    attempt: u64                                  # 0 while there is none
    board: {type: string, max: 80}
    caps: {type: string, max: 400}
    level: u8
  offer:
    trader: entity
    items: {type: list, of: item, max: 6}
    accepted: bool
  trade_request:
    hero: entity                                  # 0 while there is none
    name: {type: string, max: 64}
  landmark:
    name: {type: string, max: 63}
    at: position
  quest_entry:
    title: {type: string, max: 63}
    text: {type: string, max: 255}
    state: quest_state
    kills: u16
    count: u16
    camp: u8                                      # Its site plus one, while hunting.
    goal: landmark
  parcel:
    letter: u64
    from: {type: string, max: 64}
    item: item
  mailbox:
    waiting: u32
    parcels: {type: list, of: parcel, max: 5}
  listing:
    lot: u64
    seller: entity
    name: {type: string, max: 64}
    item: item
    price: u16
  catalogue:
    before: u32
    count: u32
    lots: {type: list, of: listing, max: 5}

tables:
  standing:                                       # server/leaderboard.c
    key: hero
    account: account
    page: 10
    fields:
      hero: entity
      account: {type: string, max: 128}
      name: {type: string, max: 64}
      score: u32
    indexes:
      by_score: -score

  letter:                                         # server/mail.c
    key: [to, id]
    account: account
    page: 5                                       # As many as a mailbox shows.
    fields:
      to: entity
      id: u64
      account: {type: string, max: 128}
      from: {type: string, max: 64}
      item: item

  lot:                                            # server/auction.c
    key: id
    account: account
    page: 5                                       # As many as a catalogue shows.
    fields:
      id: u64
      seller: entity
      account: {type: string, max: 128}
      name: {type: string, max: 64}
      item: item
      price: u16
    indexes:
      by_price: [item.kind, price]

sheets:
  species:                                        # bestiary.csv
    key: kind
    fields:
      kind: monster_kind
      name: {type: string, max: 15}
      health: {type: u8, min: 1}
      speed: {type: float, min: 0, max: 20}
      bite: u8
      points: u8
      per_lair: u8
      drops: item_kind

entities:
  hero:
    radius: 0.7
    fields:
      position: position
      facing: angle
      name: {type: string, max: 64}
      health: u8                                  # 0 while dead
      score: u32
      party: entity
      sneaking: {type: bool, visible: group}
      sneak_ready: {type: bool, visible: owner}
      bag: {type: list, of: item, max: 12, visible: owner}
      trade: {type: entity, visible: owner}
      trade_request: {type: trade_request, visible: owner}
      invited_to: {type: entity, visible: owner}
      invited_by: {type: string, max: 64, visible: owner}
      journal: {type: entity, visible: owner}
      riddle: {type: riddle, visible: owner}
      awaits_shrine: {type: bool, visible: owner}
      in_dungeon: {type: bool, visible: owner}
      reload: {type: u8, visible: owner}          # Steers until it can fire again
      listed: {type: bool, visible: server}       # Its row in `standing` is up to date.
      rank: {type: u32, visible: owner}           # As last checked,
      rivals: {type: u32, visible: owner}         # and among how many.

  shield:                                         # A child of the hero that it protects.
    fields:
      strength: u8

  monster:
    radius: 1
    fields:
      position: position
      facing: angle
      species: monster_kind
      health: u8
      full_health: u8
      camp: u8                                    # Its site plus one, if it is of a camp.
      mob: {type: u8, visible: server}
      serial: {type: u32, visible: server}
      lair: {type: entity, visible: server}
      home: {type: position, visible: server}
      goal: {type: position, visible: server}
      prey: {type: entity, visible: server}
      route: {type: vector, visible: server}

  # Quests: see server/quests.h.
  hub:
    fields:
      position: position
      name: {type: string, max: 63}
      index: {type: u8, visible: server}

  camp:
    fields:
      position: position
      state: camp_stage
      kind: monster_kind
      mobs: {type: string, max: 63}
      strength: u16
      hunters: {type: u16, visible: server}       # The console shows these two.
      searching: {type: u16, visible: server}     # Hunters beyond the monsters that are left.
      serial: {type: u32, visible: server}

  journal:
    fields:
      entries: {type: list, of: quest_entry, max: 16}
      leads: {type: list, of: landmark, max: 4}   # Hubs that have work.
      turned_in: u16
      log: {type: bytes, max: 1320, visible: server}
      asking: {type: bool, visible: server}

  quest_board:
    fields:
      state: {type: bytes, max: 2048, visible: server}
      camps: {type: array, of: entity, length: 32, visible: server}

  lair:
    fields:
      position: position
      kind: monster_kind
      living: {type: u8, visible: server}

  bolt:                                           # A shot that was just fired, for players to draw.
    fields:
      position: position
      facing: angle
      length: {type: float, precision: 0.25}
      shooter: entity

  loot:
    view_radius: 35
    fields:
      position: position
      item: item

  shrine:
    fields:
      position: position

  gate:
    view_radius: 120
    fields:
      position: position
      leads_out: bool

  # These have no position. Everyone sees the first three, and only their members the others.
  atlas:                                          # For bots, which do not read the maps' files.
    fields:
      town: {type: array, of: position, length: 2}
      gates: {type: array, of: position, length: 2}   # Into the dungeon, and out of it.
      lairs: {type: list, of: position, max: 64}
      dungeon_lairs: {type: list, of: position, max: 16}

  sky:
    fields:
      hour: {type: float, min: 0, max: 24, precision: 0.01}

  leaderboard:
    fields:
      ranks: {type: list, of: rank, max: 10}

  party:
    scope: members
    fields:
      mates: {type: map, key: entity, of: mate, max: 6}
      markers: {type: map, key: entity, of: position, max: 6}

  trade:
    scope: members
    fields:
      offers: {type: array, of: offer, length: 2}
      revision: u16
      closed: bool

inputs:
  steer:
    x: {type: float, min: -1, max: 1, precision: 0.02}
    y: {type: float, min: -1, max: 1, precision: 0.02}
    aim: angle
    firing: bool
  say:
    channel: channel
    text: {type: string, max: 200}
  sneak:
  use: {slot: u8}
  open_journal:
  visit_hub:
  shelve_quest: {entry: u8}
  invite: {hero: entity}
  answer_invite: {accept: bool}
  leave_party:
  mark: {at: position}
  pray:                                           # With neither, a puzzle at the hero's level.
    daily: bool
    pack: {type: string, max: 200}
  answer_riddle:
    attempt: u64
    moves: {type: string, max: 600}
  open_trade: {hero: entity}
  answer_trade: {hero: entity, accept: bool}
  offer_item: {slot: u8}
  accept_trade: {revision: u16}
  cancel_trade:
  check_rank: {rate: 4}
  check_mail: {rate: 10}
  post: {to: entity, item: item, rate: 10}
  collect: {letter: u64, rate: 10}
  browse: {kind: item_kind, after_price: u16, after_lot: u64, rate: 10}
  sell: {item: item, price: {type: u16, min: 1, max: 999}, rate: 10}
  buy: {lot: u64, rate: 10}

events:
  # To players.
  chat:
    channel: channel
    speaker: entity
    name: {type: string, max: 64}
    text: {type: string, max: 200}
  mail_shown: {box: mailbox}
  lots_shown: {catalogue: catalogue}

  # To and from the puzzle service.
  puzzle_wanted:
    kind: {type: string, max: 31}
    daily: bool
    pack: {type: string, max: 200}
  puzzle_offered:
    attempt: u64
    board: {type: string, max: 80}
    caps: {type: string, max: 400}
    level: u8
  puzzle_answered:
    attempt: u64
    moves: {type: string, max: 600}
  puzzle_judged:
    attempt: u64
    solved: bool
    score: float
    rating: float

  # Between entities.
  damage:
    amount: u8
    attacker: entity
    party: entity
  killed:
    name: {type: string, max: 64}
    points: u8
  departed:
  slain:
  quests_wanted: {request: {type: bytes, max: 64}}
  quests_assigned: {tasks: {type: bytes, max: 256}}
  claims_released: {tasks: {type: bytes, max: 256}}
  camp_orders: {state: camp_stage, site: u8, mob: u8, serial: u32, strength: u16, births: u16}
  camp_census: {site: u8, visitors: u16}
  camp_loss: {site: u8, mob: u8, serial: u32}
  claim:
  grant: {item: item}
  invitation:
    party: entity
    name: {type: string, max: 64}
  enlist: {mate: mate}
  whereabouts: {mate: mate}
  turned_away:
  marker: {at: position}
  trade_wanted: {name: {type: string, max: 64}}
  trade_opened:
  deposit: {item: item}
  approval: {revision: u16}
  withdrawal:
  trade_over:

  # From timers.
  pulse:
  respawn:
  reveal:
  sneak_recovered:
  trade_request_lapsed:
  breed:
  delve: {heroes: u8}                             # What a new dungeon starts with.
  board_turn:
  time_passes:
  expire:

# So that a world which was saved with these still opens.
dropped: [trade.began_at, scored]
