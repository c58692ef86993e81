"""What the engine reads in Red and Blue, beyond the symbols that their pack lists."""

ADDRESSES = """
00:01AE MapHeaderPointers
00:0CA0 TilePairCollisionsWater
00:CC2F wPlayerMonNumber
00:CCDB wMoveMenuType
00:CF7B wItemList
00:CF92 wWhichPokemon
00:CF93 wPrintItemPrices
00:CFDA wEnemyMonNick
00:CFE8 wEnemyMonPartyPos
00:D007 wEnemyMonActualCatchRate
00:D0E0 wMoveNum
00:D35D wMapPalOffset
00:D700 wWalkBikeSurfState
00:D70B wTownVisitedFlag
00:D728 wStatusFlags1
00:FFD5 hFrameCounter
01:4608 ItemPrices
03:423D MapHeaderBanks
03:47BE Tilesets
03:4AEA ToggleableObjectStates
07:6A17 PrintCinnabarQuiz
07:6B6E BillsHousePC
09:7DAE TypeNames
0D:7E2D StartSlotMachine
0E:4000 Moves
0F:6474 TypeEffects
10:5024 PokedexOrder
11:4316 Mansion1Script_Switches
11:6A40 HiddenEventMaps
11:6A96 HiddenEventPointers
14:6037 Mansion2Script_Switches
14:627A Mansion3Script_Switches
14:6420 Mansion4Script_Switches
14:66E3 SilphCoMapList
17:5B86 OpenRedsPC
17:5DEF PrintTrashText
17:5DFC GymTrashScript
18:6419 GymStatues
18:6516 OpenPokemonCenterPC
1C:5004 LoadTownMap_Fly.inputLoop
1C:5026 LoadTownMap_Fly.pressedA
1E:7FA7 TechnicalMachinePrices
"""
