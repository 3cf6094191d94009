version: 1
name: Hamlet
hubs:
  square: {at: [100, 50], place: the Square}
regions:
  barn: {area: [0, 0, 80, 100], place: the Barn}
  mill: {area: [120, 0, 200, 100], place: the Mill}
mobs:
  rat: {class: vermin}
  crow: {class: bird}
quests:
  rats: {kill: rat, count: 2, region: barn, text: "Catch {count} {mob}."}
  crows: {kill: crow, count: 5, region: mill, after: rats, text: "Scare {count} {mob} from {place}."}
