# The single-hub zone of Tomai and Salazar (2012): six kill quests, each with its own region and
# mob. A quest is "ordered" if it waits for another. docs/quests.md describes every key.
name: One hub

hubs:
  crossroads: {at: [200, 170], place: the Crossroads}

regions:
  quarry:  {area: [90, 20, 190, 100], place: the Quarry, split: true}
  ridge:   {area: [210, 20, 310, 100], place: Windy Ridge, split: true}
  orchard: {area: [290, 130, 390, 210], place: the Orchard, split: true}
  ruins:   {area: [210, 240, 310, 320], place: the Ruins, split: true}
  marsh:   {area: [90, 240, 190, 320], place: the Marsh, split: true}
  wood:    {area: [10, 130, 110, 210], place: the Old Wood, split: true}

mobs:
  goblin: {class: raider}
  bandit: {class: raider}
  kobold: {class: raider}
  wolf:   {class: beast, plural: wolves}
  boar:   {class: beast}
  spider: {class: beast}

quests:
  stolen tools:
    kill: goblin
    region: quarry
    reward: 100
    text: "{Mobs} took our tools, and fled {direction} to {place}. Defeat {count} of them."
  lost lambs:
    kill: wolf
    region: ridge
    reward: 120
    text: "We lose a lamb each night. Hunt {count} {mob} in {place}."
  safe roads:
    kill: bandit
    region: orchard
    reward: 140
    text: "No cart gets past the {mobs} in {place}. Drive off {count}."
  winter stores:
    kill: boar
    region: ruins
    after: safe roads
    reward: 160
    text: "{Mobs} have found our stores. Track {count} to {place}."
  signal fires:
    kill: kobold
    region: marsh
    after: winter stores
    reward: 180
    text: "There are fires to the {direction}. Scatter {count} {mob} before more come."
  last watch:
    kill: spider
    region: wood
    after: signal fires
    reward: 200
    text: "Clear {count} {mob} from {place}, and {hub} can sleep again."

variants:
  unordered-1:
    quests:
      lost lambs: {after: stolen tools}
      safe roads: {after: lost lambs}
  unordered-3: # As above.
  unordered-5:
    quests:
      winter stores: {after: []}
      signal fires: {after: []}
