# The quests of the example world. docs/quests.md describes every key.
# The last word of a mob's name is its kind in bestiary.csv, and a reward is points.
name: Realm
model: adaptive-class

rules: {kills: 4, population: 7, floor: 3, density: 1.6, respawn_seconds: 12, sight: 25}

hubs:
  town:  {at: [233, 249], place: the Town Board, regions: [downs]}
  watch: {at: [252, 132], place: the North Watch, regions: [heath]}

regions:
  heath:   {area: [108, 204, 156, 232], place: the Heath, split: true}
  fields:  {area: [272, 312, 320, 344], place: the Barley Fields, split: true}
  common:  {area: [308, 268, 356, 304], place: the Common, split: true}
  downs:   {area: [96, 144, 144, 176], place: the Downs, split: true}
  meadow:  {area: [260, 80, 308, 116], place: the High Meadow, split: true}
  barrows: {area: [184, 64, 232, 92], place: the Barrows, split: [Old Barrow, New Barrow]}

mobs:
  bog slime:   {class: ooze}
  sour slime:  {class: ooze}
  grey wolf:   {class: beast, plural: grey wolves}
  dire wolf:   {class: beast, plural: dire wolves}
  hill ogre:   {class: giant}
  barrow ogre: {class: giant}

quests:
  sticky business:
    hub: town
    kill: bog slime
    region: heath
    title: Sticky business
    text: "{Mobs} are fouling the wells. Burst {count} of them in {place}."
    reward: 10
    items: {potion: 1}
  the harvest:
    hub: town
    kill: sour slime
    region: fields
    title: Save the harvest
    text: "Nothing grows where {mobs} have been. Go {direction} to {place}, and stop {count}."
    reward: 10
    items: {coin: 15}
  lost lambs:
    hub: town
    kill: grey wolf
    region: common
    after: sticky business
    title: Lost lambs
    text: "We lose a lamb each night. Hunt {count} {mob} in {place}."
    reward: 20
    items: {ward: 1}
  word to the watch:
    hub: town
    deliver: watch
    after: [the harvest, lost lambs]
    title: Word to the watch
    text: "The town is quiet again. Take the road {direction}, and tell {place}."
    reward: 10
    items: {potion: 2}
  the pack:
    hub: watch
    kill: dire wolf
    region: meadow
    after: word to the watch
    title: Thin the pack
    text: "No patrol gets past the {mobs} in {place}. Bring down {count}."
    reward: 30
    items: {coin: 40}
  heavy footsteps:
    hub: watch
    kill: hill ogre
    count: 1
    population: 2
    region: barrows
    after: the pack
    title: Heavy footsteps
    text: "The ground shakes to the {direction}. Fell {count} {mob} in {place}, and take friends."
    reward: 50
    items: {gem: 1}
